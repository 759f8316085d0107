# The studio. It takes AKHAR_TOKEN from the secret akhar-studio. docs/studio.md shows how to run it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [studio.yaml]

images:
  - name: akhar
    newName: akhar # where you pushed the image of deploy/Dockerfile
    newTag: latest
