# The controller for one queue. Set the image and the server's address, then:
#   kubectl apply -f kubernetes.yaml
#   kubectl -n reviewos create secret generic registration --from-literal=token=rvg_…
#
# Whoever can create a Job in a namespace can mount its Secrets, so the runners have a namespace of their own.
apiVersion: v1
kind: Namespace
metadata:
  name: reviewos
---
apiVersion: v1
kind: Namespace
metadata:
  name: reviewos-runners
  labels:
    pod-security.kubernetes.io/enforce: baseline
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: controller
  namespace: reviewos
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: controller
  namespace: reviewos-runners
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: controller
  namespace: reviewos-runners
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: controller
subjects:
  - kind: ServiceAccount
    name: controller
    namespace: reviewos
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: pod-template
  namespace: reviewos
data:
  pod.yaml: |
    spec:
      # How long a job has to finish when its node is drained.
      terminationGracePeriodSeconds: 600
      containers:
        - name: runner
          image: registry.example.com/reviewos:0.1.0
          command: [reviewos, runner]
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 2Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller
  namespace: reviewos
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels: { app: reviewos-controller }
  template:
    metadata:
      labels: { app: reviewos-controller }
    spec:
      serviceAccountName: controller
      enableServiceLinks: false
      containers:
        - name: controller
          image: registry.example.com/reviewos:0.1.0
          command: [reviewos, fleet, kubernetes]
          args: [--template=/etc/reviewos/pod.yaml, --namespace=reviewos-runners, --max=10]
          env:
            - name: REVIEWOS_URL
              value: https://ci.example.com
            - name: REVIEWOS_TOKEN
              valueFrom:
                secretKeyRef: { name: registration, key: token }
          volumeMounts:
            - { name: pod-template, mountPath: /etc/reviewos }
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
      volumes:
        - name: pod-template
          configMap: { name: pod-template }
