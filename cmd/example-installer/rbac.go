package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// withPermissions puts before each CSV the ServiceAccounts and RBAC that it asks
// for. OLM makes them only for an InstallPlan of its own, and without them leaves
// the CSV pending.
func withPermissions(manifests []manifest, namespace string) ([]manifest, error) {
	var all []manifest
	for _, m := range manifests {
		for _, o := range permissions(m.csv, namespace) {
			fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(o)
			if err != nil {
				return nil, err
			}
			body := &unstructured.Unstructured{Object: fields}
			made := manifest{object: object{body.GetAPIVersion() + "/" + body.GetKind(), body.GetName()}, body: body}
			// A ServiceAccount that the bundle ships may have more to it, such as pull secrets.
			if !slices.ContainsFunc(manifests, func(shipped manifest) bool { return shipped.object == made.object }) {
				all = append(all, made)
			}
		}
		all = append(all, m)
	}
	return all, nil
}

// permissions returns what a CSV needs, or nothing for nil.
func permissions(csv *v1alpha1.ClusterServiceVersion, namespace string) (objects []runtime.Object) {
	if csv == nil {
		return nil
	}
	strategy := csv.Spec.InstallStrategy.StrategySpec
	rules, clusterRules := byAccount(strategy.Permissions), byAccount(strategy.ClusterPermissions)
	accounts := slices.AppendSeq(slices.Collect(maps.Keys(rules)), maps.Keys(clusterRules))
	slices.Sort(accounts)
	// By these labels OLM finds the Roles to copy to the namespaces that the operator watches.
	labels := map[string]string{"olm.managed": "true", "olm.owner": csv.Name, "olm.owner.kind": v1alpha1.ClusterServiceVersionKind, "olm.owner.namespace": namespace}
	rbac := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
	}
	for _, account := range slices.Compact(accounts) {
		if account != "default" { // every namespace has that one
			objects = append(objects, &corev1.ServiceAccount{
				TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: rbacv1.ServiceAccountKind}, ObjectMeta: metav1.ObjectMeta{Name: account}})
		}
		subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: account, Namespace: namespace}}
		meta := metav1.ObjectMeta{Name: strings.Join([]string{namespace, csv.Name, account}, ":"), Labels: labels}
		if len(rules[account]) > 0 {
			objects = append(objects,
				&rbacv1.Role{TypeMeta: rbac("Role"), ObjectMeta: meta, Rules: rules[account]},
				&rbacv1.RoleBinding{TypeMeta: rbac("RoleBinding"), ObjectMeta: meta, Subjects: subjects,
					RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: meta.Name}})
		}
		meta.Name += ":cluster" // OLM's copy of a Role for all namespaces takes the Role's name
		if len(clusterRules[account]) > 0 {
			objects = append(objects,
				&rbacv1.ClusterRole{TypeMeta: rbac("ClusterRole"), ObjectMeta: meta, Rules: clusterRules[account]},
				&rbacv1.ClusterRoleBinding{TypeMeta: rbac("ClusterRoleBinding"), ObjectMeta: meta, Subjects: subjects,
					RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: meta.Name}})
		}
	}
	return objects
}

func byAccount(permissions []v1alpha1.StrategyDeploymentPermissions) map[string][]rbacv1.PolicyRule {
	rules := map[string][]rbacv1.PolicyRule{}
	for _, p := range permissions {
		rules[p.ServiceAccountName] = append(rules[p.ServiceAccountName], p.Rules...)
	}
	return rules
}
