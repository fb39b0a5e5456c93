apiVersion: apps/v1
kind: Deployment
metadata:
  name: orrery-worker
spec:
  selector:
    matchLabels: {app: orrery-worker}
  template:
    metadata:
      labels: {app: orrery-worker, role: worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      terminationGracePeriodSeconds: 40  # a task gets 20 s, and is then handed back
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: orrery
          image: orrery
          args:
            - worker
            - --health-listen=0.0.0.0:7601
            - --metrics-listen=0.0.0.0:9090
            - --temporal=orrery-temporal:7233
            - --server=orrery-gateway:7600
            - --ca=/etc/orrery/ca.crt
            - --token-file=/etc/orrery/internal-token
          env:
            # The heap follows the memory limit, and the pools the CPU request.
            - {name: CPUS, valueFrom: {resourceFieldRef: {resource: requests.cpu}}}
            - {name: JAVA_TOOL_OPTIONS, value: "-XX:MaxRAMPercentage=65 -XX:ActiveProcessorCount=$(CPUS)"}
          ports:
            - {name: health, containerPort: 7601}
            - {name: metrics, containerPort: 9090}
          startupProbe: {grpc: {port: 7601, service: live}, periodSeconds: 2, failureThreshold: 90}
          readinessProbe: {grpc: {port: 7601}, periodSeconds: 5, timeoutSeconds: 5}  # whether Temporal answers
          livenessProbe: {grpc: {port: 7601, service: live}, periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: identity, mountPath: /etc/orrery, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: identity, secret: {secretName: orrery-identity}}
        - {name: scratch, emptyDir: {}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: orrery-worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: orrery-worker}
  minReplicas: 1
  maxReplicas: 32
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}
