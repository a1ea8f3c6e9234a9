apiVersion: v2
name: edge-gateway
description: A chart with defaults and a strict schema.
version: 4.2.0
kubeVersion: ">=1.27.0-0"
