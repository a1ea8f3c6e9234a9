package manifest

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
)

// RelatedImages reads a relatedImages list. No plan needs it, so it has no faults.
func RelatedImages(list decode.Value) []model.RelatedImage {
	var all []model.RelatedImage
	for item := range list.Items() {
		all = append(all, model.RelatedImage{Name: item.Get("name").Text(), Image: item.Get("image").Text()})
	}
	return all
}

// Images returns the related images of a ClusterServiceVersion as opm finds them:
// those that it lists, and then those of its containers.
func (o Object) Images() []model.RelatedImage {
	spec := o.Value.Get("spec")
	all := RelatedImages(spec.Get("relatedImages"))
	for deployment := range spec.Get("install").Get("spec").Get("deployments").Items() {
		pod := deployment.Get("spec").Get("template").Get("spec")
		for _, container := range slices.Concat(RelatedImages(pod.Get("containers")), RelatedImages(pod.Get("initContainers"))) {
			if !slices.ContainsFunc(all, func(r model.RelatedImage) bool { return r.Image == container.Image }) {
				all = append(all, model.RelatedImage{Image: container.Image})
			}
		}
	}
	return all
}
