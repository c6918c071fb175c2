apiVersion: v1
kind: ConfigMap
metadata: {name: local, labels: {greeting: hello}}
