# It comes before its CRD and its namespace, which must not matter.
apiVersion: run.test/v1
kind: Shelf
metadata: {name: first, namespace: shop}
spec: {size: 1}
