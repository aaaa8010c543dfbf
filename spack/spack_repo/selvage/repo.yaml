repo:
  namespace: selvage
  api: v2.2
