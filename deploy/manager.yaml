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
apiVersion: apps/v1
kind: Deployment
metadata:
  name: capwasm
  namespace: capwasm-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: capwasm
  template:
    metadata:
      labels:
        app.kubernetes.io/name: capwasm
    spec:
      serviceAccountName: capwasm
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          effect: NoSchedule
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
          # Guests and the compiler share the limit, so a plugin that wants too much fails before the pod does.
          # docs/performance.md derives these figures. A plugin in Python needs a limit of 1Gi.
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
