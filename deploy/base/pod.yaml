# What the pods of all the services share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  minReadySeconds: 35  # callers and DNS each cache addresses for 30 s, and must know a new pod before the last old one goes
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 100  # work gets 30 s, and storing a recording that is cut off 55 s
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: orrery
          image: orrery
          env:
            # The heap follows the memory limit, and the pools the CPU request.
            - {name: CPUS, valueFrom: {resourceFieldRef: {resource: requests.cpu}}}
            - {name: JAVA_TOOL_OPTIONS, value: "-XX:MaxRAMPercentage=65 -XX:ActiveProcessorCount=$(CPUS)"}
          ports:
            - {name: grpc, containerPort: 7600}
            - {name: health, containerPort: 7601}
            - {name: metrics, containerPort: 9090}
          lifecycle: {preStop: {sleep: {seconds: 5}}}  # it takes calls until the Service has let it go
          # "live" passes on a full disk, so that the pod can still be read from and cleared.
          startupProbe: {grpc: {port: 7601, service: live}, periodSeconds: 2, failureThreshold: 90}
          readinessProbe: {grpc: {port: 7601, service: live}, periodSeconds: 5, timeoutSeconds: 5}
          livenessProbe: {grpc: {port: 7601, service: live}, periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: identity, mountPath: /etc/orrery, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: identity, secret: {secretName: orrery-identity}}
        - {name: scratch, emptyDir: {}}
