apiVersion: apps/v1
kind: Deployment
metadata:
  name: orrery-gateway
  labels: {role: service}
spec:
  selector:
    matchLabels: {app: orrery-gateway}
  template:
    metadata:
      labels: {app: orrery-gateway, role: service}
    spec:
      containers:
        - name: orrery
          args:
            - serve
            - gateway
            - --server=graph=orrery-graph:7600
            - --server=translator=orrery-translator:7600
            - --server=simulator=orrery-simulator:7600
            - --server=gpu=orrery-gpu:7600
            - --server=tracing=orrery-tracing:7600
            - --web-listen=0.0.0.0:7680
          ports: [{name: web, containerPort: 7680}]
          resources:
            requests: {cpu: "250m", memory: 512Mi}
            limits: {memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: orrery-gateway
spec:
  selector: {app: orrery-gateway}
  ports:
    - {name: grpc, port: 7600, appProtocol: grpc}
    - {name: web, port: 7680, appProtocol: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orrery-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: orrery-gateway}
