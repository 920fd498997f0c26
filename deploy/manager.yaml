# chart/templates/manager.yaml is this with values. A test keeps the two equal.
apiVersion: v1
kind: Service
metadata:
  name: capwasm-webhooks
  namespace: capwasm-system
spec:
  selector:
    app.kubernetes.io/name: capwasm
  ports:
    - name: webhooks
      port: 443
      targetPort: webhooks
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: capwasm
  namespace: capwasm-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: capwasm
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: capwasm
  namespace: capwasm-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: capwasm
  template:
    metadata:
      labels:
        app.kubernetes.io/name: capwasm
    spec:
      serviceAccountName: capwasm
      # Five seconds of preStop, up to ten for the host to stop, and some to spare.
      terminationGracePeriodSeconds: 20
      # The image's user is 65532, and it runs as any other too.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          effect: NoSchedule
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: capwasm
      containers:
        - name: manager
          image: localhost/capwasm:dev
          args:
            - run
            - --plugin-dir=/plugins
            - --leader-elect
            - --webhook-service=capwasm-webhooks
            - --health-addr=:9440
            - --diagnostics-address=:8443
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - name: webhooks
              containerPort: 9443
            - name: healthz
              containerPort: 9440
            - name: metrics
              containerPort: 8443
          livenessProbe:
            httpGet: {path: /healthz, port: healthz}
          readinessProbe:
            httpGet: {path: /readyz, port: healthz}
            periodSeconds: 2
          # The Service goes on sending admission requests to a pod for a moment after its deletion.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          # Guests and the compiler share the limit, so a plugin that wants too much fails before the pod does.
          # docs/performance.md derives these figures.
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
