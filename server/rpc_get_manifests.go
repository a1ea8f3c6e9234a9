package server

import (
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (s *service) GetManifests(req *tenonv1.GetManifestsRequest, stream tenonv1.ResolverService_GetManifestsServer) error {
	now, err := s.catalogs.snapshot(stream.Context())
	if err != nil {
		return err
	}
	return now.resolver.GetManifests(stream.Context(), req, stream.Send)
}
