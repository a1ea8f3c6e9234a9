package kube

import (
	"errors"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// LoadConfig reads a context of a kubeconfig. Either may be empty, for the one that
// kubectl would take; with neither, that may be the pod's service account.
func LoadConfig(kubeconfig, context string) (*rest.Config, error) {
	config, err := loadConfig(kubeconfig, context)
	switch {
	case clientcmd.IsEmptyConfig(err) && kubeconfig != "":
		return nil, fmt.Errorf("kubeconfig %s has no current context with a cluster", kubeconfig)
	case clientcmd.IsEmptyConfig(err):
		return nil, errors.New("no kubeconfig names a cluster: looked in $KUBECONFIG, else ~/.kube/config")
	case err != nil:
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	return config, nil
}

func loadConfig(kubeconfig, context string) (*rest.Config, error) {
	rules := loadingRules(kubeconfig)
	overrides := &clientcmd.ConfigOverrides{CurrentContext: context}
	if kubeconfig == "" && context == "" {
		return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	}
	// What is named never falls back on the cluster that this pod runs in.
	loaded, err := rules.Load()
	if err != nil {
		return nil, err
	}
	return clientcmd.NewNonInteractiveClientConfig(*loaded, context, overrides, rules).ClientConfig()
}

// CurrentContext returns the name of a kubeconfig's current context, if it has one.
func CurrentContext(kubeconfig string) string {
	loaded, err := loadingRules(kubeconfig).Load()
	if err != nil {
		return "" // LoadConfig says why
	}
	return loaded.CurrentContext
}

func loadingRules(kubeconfig string) *clientcmd.ClientConfigLoadingRules {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	rules.MigrationRules = nil // they write to the home folder
	rules.WarnIfAllMissing = false
	return rules
}
