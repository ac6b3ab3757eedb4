version: 1
name: "lab: east #2"
accelerator: h100
gpus_per_node: 8
fabric: roce
nics: 8
nic_gbps: 400
oversubscription: 2
nodes_per_leaf: 16
power_limit_w: 600
nodes:
  - gpu-01
  - {name: "007", gpus: 7, nics: 8, leaf: leaf-1, driver: "550.54", busbw_gbs: 470}
measured:
  - {op: all-reduce, gpus: 16, nodes: 2, busbw_gbs: 300, expected_busbw_gbs: 470}
  - {gpus: 8, busbw_gbs: 460}
faults:
  - {kind: nvlink-down, node: "007", device: GPU 3, effect: scaleup, remaining: 0.8, summary: a}
calibration:
  collective.nvlink4_efficiency: 0.8
  serve.step_scale: {value: 1.1, catalog: 1}
