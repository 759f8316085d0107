apiVersion: apps/v1
kind: Deployment
metadata:
  name: akhar-worker
spec:
  replicas: 8
  selector:
    matchLabels: {app: akhar-worker}
  template:
    metadata:
      labels: {app: akhar-worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
    spec:
      terminationGracePeriodSeconds: 20
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: tmp, emptyDir: {}}
      containers:
        - name: worker
          image: akhar
          args: [worker, --nats, $(NATS_URL), --store, $(STORE), --jobs, "2", --log, json, --metrics, "0.0.0.0:9100"]
          envFrom:
            - configMapRef: {name: akhar}
            - secretRef: {name: akhar-credentials}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          ports:
            - {name: metrics, containerPort: 9100}
          # Not a liveness probe: a worker that has lost NATS reconnects by itself.
          readinessProbe:
            httpGet: {path: /health, port: metrics}
          resources:
            requests: {cpu: "2", memory: 384Mi}
            limits: {memory: 768Mi}
