# Training on several GPU machines. It uses the ConfigMap and the Secret of the folder above.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [job.yaml]

images:
  - name: akhar-gpu
    newName: akhar-gpu # where you pushed the image of deploy/Dockerfile.gpu
    newTag: latest
