apiVersion: batch/v1
kind: Job
metadata:
  name: akhar-synth
spec:
  backoffLimit: 6 # each new try resumes the build
  template:
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: tmp, emptyDir: {}}
      containers:
        - name: coordinator
          image: akhar
          args: [synth, v25, --out, $(STORE)/v25, --nats, $(NATS_URL), --log, json]
          envFrom:
            - configMapRef: {name: akhar}
            - secretRef: {name: akhar-credentials}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 256Mi}
