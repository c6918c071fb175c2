# Runs the sample in the namespace "informer-sample". Build the image with
#   mvn install -DskipTests && mvn -pl sample-app spring-boot:build-image
# and make it available to your nodes.
apiVersion: v1
kind: Namespace
metadata:
  name: informer-sample
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: informer-sample
  namespace: informer-sample
---
# What /actuator/informers/rbac lists once the operator has run.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: informer-sample
rules:
  - {apiGroups: [""], resources: [pods, secrets, services], verbs: [list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
  - {apiGroups: [sample.kubeinformer.github.io], resources: [drains], verbs: [list, watch]}
  - {apiGroups: [sample.kubeinformer.github.io], resources: [sites], verbs: [list, watch, get, patch]}
  - {apiGroups: [sample.kubeinformer.github.io], resources: [sites/status], verbs: [patch]}
  - {apiGroups: [sample.kubeinformer.github.io], resources: [sites/finalizers], verbs: [update]}
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch, create, get, patch]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list, watch, create, get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: informer-sample
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: informer-sample}
subjects:
  - {kind: ServiceAccount, name: informer-sample, namespace: informer-sample}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: informer-sample
  namespace: informer-sample
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [informer-sample], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: informer-sample
  namespace: informer-sample
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: informer-sample}
subjects:
  - {kind: ServiceAccount, name: informer-sample, namespace: informer-sample}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: informer-sample
  namespace: informer-sample
spec:
  replicas: 2
  selector:
    matchLabels: {app: informer-sample}
  template:
    metadata:
      labels: {app: informer-sample}
    spec:
      serviceAccountName: informer-sample
      containers:
        - name: app
          image: informer-sample-app:0.4.0
          env:
            - {name: SPRING_PROFILES_ACTIVE, value: cluster}
            # These suit a small operator. A large cache needs a larger heap.
            - name: JAVA_TOOL_OPTIONS
              value: >-
                -Xmx64m -Xms48m -Xmn8m -Xss512k -XX:+UseSerialGC -XX:MinHeapFreeRatio=10
                -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=32m -XX:MaxMetaspaceSize=96m
                -XX:CompileThresholdScaling=4 -Dio.netty.allocator.type=unpooled
            - {name: MALLOC_ARENA_MAX, value: "1"}
            # The buildpack's launcher reserves a stack for each of these, and refuses a limit that is too low.
            - {name: BPL_JVM_THREAD_COUNT, value: "50"}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
          readinessProbe:
            httpGet: {path: /actuator/health/readiness, port: http}
            periodSeconds: 2
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            runAsNonRoot: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: informer-sample
  namespace: informer-sample
spec:
  selector: {app: informer-sample}
  ports:
    - {name: http, port: 80, targetPort: http}
