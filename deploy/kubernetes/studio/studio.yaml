apiVersion: v1
kind: Service
metadata:
  name: akhar-studio
spec:
  selector: {app: akhar-studio}
  ports:
    - {name: http, port: 7860}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: akhar-studio
spec:
  replicas: 1 # one process has a workspace at a time
  serviceName: akhar-studio
  selector:
    matchLabels: {app: akhar-studio}
  template:
    metadata:
      labels: {app: akhar-studio}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: tmp, emptyDir: {}}
      containers:
        - name: studio
          image: akhar
          args: [serve, --listen, "0.0.0.0:7860", --workspace, /workspace, --jobs, "2", --log, json]
          envFrom:
            - secretRef: {name: akhar-studio}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: workspace, mountPath: /workspace}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          ports:
            - {name: http, containerPort: 7860}
          readinessProbe:
            httpGet: {path: /health, port: http}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 2Gi}
  volumeClaimTemplates:
    - metadata: {name: workspace}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
