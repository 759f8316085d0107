# Workers and one build, for a cluster that already has NATS and an S3 store. docs/cluster.md shows how to run it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [workers.yaml, coordinator.yaml]

images:
  - name: akhar
    newName: akhar # where you pushed the image of deploy/Dockerfile
    newTag: latest

configMapGenerator:
  - name: akhar
    options: {disableNameSuffixHash: true} # the training job names it too
    literals:
      - NATS_URL=nats://nats:4222
      - AWS_ENDPOINT_URL=http://minio:9000
      - STORE=s3://corpora
