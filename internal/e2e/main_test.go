//go:build e2e

package e2e

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/operator-framework/api/crds"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/tenon-resolver/tenon/internal/kube"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/testfiles"
)

const repository = "../.."

// env is what all tests share. They run one at a time, since CRDs and
// APIServices belong to the whole cluster. Those with OLM come last, side by side.
var env struct {
	dir              string // for programs, logs and data
	tenon, installer string // the built commands
	bundles          string // real bundle directories
	kubeconfig       string
	config           *rest.Config
	cluster          *kube.Client
	kube             dynamic.Interface
}

func TestMain(m *testing.M) {
	var err error
	if programs, inside := os.LookupEnv(isolatedVariable); !inside {
		err = buildAndRun(m)
	} else if err = raiseLoopback(); err == nil && programs != "" {
		err = runWithCluster(m, programs)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		os.Exit(1)
	}
}

// buildAndRun builds the programs, which may need the network, and then runs the
// tests in a network namespace. Where there is none, it runs those without OLM.
func buildAndRun(m *testing.M) error {
	if err := checkPrerequisites(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "tenon-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	build := command(context.Background(), "go", "build", "-o", dir, "./cmd/tenon", "./cmd/example-installer")
	build.Dir = repository
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	if rig.unavailable = tryIsolation(); rig.unavailable != nil {
		return runWithCluster(m, dir)
	}
	if err := buildOLM(dir); err != nil {
		return err
	}
	tests, err := isolated(dir, os.Args[1:]...)
	if err != nil {
		return err
	}
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}

// runWithCluster runs the tests against a new API server. dir has the programs.
func runWithCluster(m *testing.M, dir string) error {
	env.dir, env.bundles = dir, filepath.Join(testfiles.RealRoot(), "bundles")
	env.tenon, env.installer = filepath.Join(dir, "tenon"), filepath.Join(dir, "example-installer")

	addresses, err := freeAddresses(3)
	if err != nil {
		return err
	}
	stopEtcd, err := startEtcd(dir, addresses[0], addresses[1])
	if err != nil {
		return err
	}
	defer stopEtcd()
	stopAPIServer, err := startAPIServer(dir, addresses[2], addresses[0])
	if err != nil {
		return err
	}
	defer stopAPIServer()
	if err := installOLMCRDs(context.Background()); err != nil {
		return err
	}
	defer stopOLM()
	m.Run() // its result becomes the exit status
	return nil
}

func checkPrerequisites() error {
	var missing []error
	for _, program := range []string{"etcd", "helm", "kube-apiserver", "kubectl", "kustomize"} {
		_, err := exec.LookPath(program)
		missing = append(missing, err)
	}
	data := testfiles.RealRoot()
	for _, folder := range []string{"bundles", "crds"} {
		if _, err := os.Stat(filepath.Join(data, folder)); err != nil {
			missing = append(missing, fmt.Errorf("TENON_TESTDATA=%q is not a folder with %s/", data, folder))
		}
	}
	return errors.Join(missing...)
}

func startEtcd(dir, address, peerAddress string) (stop func(), err error) {
	listening := func(context.Context) error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
	url, peerURL := "http://"+address, "http://"+peerAddress
	return daemon(dir, listening, "etcd", "--data-dir", filepath.Join(dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls", url, "--advertise-client-urls", url,
		"--listen-peer-urls", peerURL, "--initial-advertise-peer-urls", peerURL, "--initial-cluster", "default="+peerURL)
}

func startAPIServer(dir, address, etcdAddress string) (stop func(), err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return nil, err
	}
	token := rand.Text()
	keyFile, tokenFile := filepath.Join(dir, "accounts.key"), filepath.Join(dir, "tokens.csv")
	env.kubeconfig = filepath.Join(dir, "kubeconfig")
	if err := errors.Join(
		os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}), 0o600),
		os.WriteFile(tokenFile, []byte(token+",admin,admin,system:masters\n"), 0o600),
		os.WriteFile(env.kubeconfig, []byte(kubeconfig(
			fmt.Sprintf("server: 'https://%s', certificate-authority: apiserver.crt", address), "token: "+token)), 0o600),
	); err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(address)
	return daemon(dir, connect, "kube-apiserver", "--etcd-servers", "http://"+etcdAddress, "--cert-dir", dir,
		"--bind-address", host, "--advertise-address", host, "--secure-port", port,
		"--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "127.1.0.0/16",
		"--token-auth-file", tokenFile, "--authorization-mode", "RBAC",
		"--service-account-issuer", "https://"+address, "--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile)
}

func kubeconfig(cluster, user string) string {
	return fmt.Sprintf(`
current-context: e2e
contexts: [{name: e2e, context: {cluster: e2e, user: e2e}}]
clusters: [{name: e2e, cluster: {%s}}]
users: [{name: e2e, user: {%s}}]
`, cluster, user)
}

// connect sets env's clients, and fails until the API server is ready.
func connect(ctx context.Context) (err error) {
	config, err := kube.LoadConfig(env.kubeconfig, "")
	if err != nil {
		return err
	}
	if env.cluster, err = kube.NewClient(config, 30*time.Second); err != nil {
		return err
	}
	config.QPS, config.WarningHandler, env.config = -1, rest.NoWarnings{}, config
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	if err != nil {
		return err
	}
	env.kube = dynamic.New(client)
	return client.Get().AbsPath("readyz").Do(ctx).Error()
}

func installOLMCRDs(ctx context.Context) error {
	for _, crd := range []*apiextensionsv1.CustomResourceDefinition{
		crds.CatalogSource(), crds.ClusterServiceVersion(), crds.InstallPlan(), crds.OLMConfig(),
		crds.Operator(), crds.OperatorCondition(), crds.OperatorGroup(), crds.Subscription(),
	} {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd)
		if err != nil {
			return err
		}
		object := &unstructured.Unstructured{Object: fields}
		object.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
		if _, err := env.kube.Resource(crdResource).Create(ctx, object, metav1.CreateOptions{}); err != nil {
			return err
		}
		api := model.NewAPI(crd.Spec.Group, crd.Spec.Versions[0].Name, crd.Spec.Names.Kind)
		if err := eventually(ctx, func(ctx context.Context) error { _, err := locate(ctx, api); return err }); err != nil {
			return err
		}
	}
	return nil
}
