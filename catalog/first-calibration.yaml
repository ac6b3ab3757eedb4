# The first release's `calibrated` constants, with the values and bounds that it had. Its cluster
# files hold bare numbers, which are read relative to these. No figure here ever changes. If a
# constant is renamed, point `now` at its new name.
collective.nvlink3_efficiency:
  {now: collective.nvlink3_efficiency, value: 0.8, min: 0.74, max: 0.86}
collective.nvlink4_efficiency:
  {now: collective.nvlink4_efficiency, value: 0.8486, min: 0.76, max: 0.88}
collective.nvlink4_switch_efficiency:
  {now: collective.nvlink4_switch_efficiency, value: 0.68, min: 0.62, max: 0.74}
collective.nvlink5_efficiency:
  {now: collective.nvlink5_efficiency, value: 0.802, min: 0.72, max: 0.88}
collective.nvlink5_switch_efficiency:
  {now: collective.nvlink5_switch_efficiency, value: 0.6, min: 0.55, max: 0.68}
collective.mesh_efficiency:
  {now: collective.mesh_efficiency, value: 0.7149, min: 0.68, max: 0.78}
collective.torus_efficiency:
  {now: collective.torus_efficiency, value: 0.9, min: 0.8, max: 0.97}
collective.shared_pcie_efficiency:
  {now: collective.shared_pcie_efficiency, value: 0.4765, min: 0.05, max: 0.75}
collective.rdma_efficiency:
  {now: collective.rdma_efficiency, value: 0.9541, min: 0.85, max: 0.97}
collective.rdma_hop_us:
  {now: collective.rdma_hop_us, value: 10.53, min: 4, max: 14}
collective.early_efa_efficiency:
  {now: collective.early_efa_efficiency, value: 0.86, min: 0.8, max: 0.9}
collective.omnipath_efficiency:
  {now: collective.omnipath_efficiency, value: 0.34, min: 0.1, max: 0.95}
collective.socket_gbs:
  {now: collective.socket_gbs, value: 1.6, min: 0.8, max: 6}
collective.host_sockets_gbs:
  {now: collective.host_sockets_gbs, value: 5.5, min: 3, max: 12}
collective.congestion_per_level:
  {now: collective.congestion_per_level, value: 0.01, min: 0, max: 0.02}
collective.latency_factor:
  {now: collective.latency_factor, value: 1, min: 0.5, max: 6}
collective.network_rate_factor:
  {now: collective.network_rate_factor, value: 1, min: 0.3, max: 1}
kernel.sustained:
  {now: kernel.sustained, value: 0.92, min: 0.5, max: 1.0}
kernel.sustained_blackwell:
  {now: kernel.sustained_blackwell, value: 0.8, min: 0.5, max: 1.0}
kernel.stream_efficiency:
  {now: kernel.stream_efficiency, value: 0.89, min: 0.5, max: 0.98}
kernel.stream_efficiency_amd:
  {now: kernel.stream_efficiency_amd, value: 0.78, min: 0.5, max: 0.95}
serve.cuda_matmul_share:
  {now: serve.cuda_matmul_share, value: 0.9796, min: 0.75, max: 1.1}
serve.rocm_matmul_share:
  {now: serve.rocm_matmul_share, value: 0.95, min: 0.55, max: 1.1}
serve.xla_matmul_share:
  {now: serve.xla_matmul_share, value: 0.6486, min: 0.5, max: 1.0}
serve.step_scale:
  {now: serve.step_scale, value: 1, min: 0.7, max: 1.7}
train.matmul_gain:
  {now: train.matmul_gain, value: 1.008, min: 0.9, max: 1.09}
train.matmul_gain_hopper:
  {now: train.matmul_gain_hopper, value: 0.949, min: 0.85, max: 1.09}
train.blackwell_step_pj:
  {now: train.blackwell_step_pj, value: 0.929, min: 0.7, max: 1.1}
train.matmul_gain_amd:
  {now: train.matmul_gain_amd, value: 0.9243, min: 0.8, max: 1.09}
train.matmul_gain_systolic:
  {now: train.matmul_gain_systolic, value: 1.109, min: 1.0, max: 1.25}
train.gaudi_refill_bytes:
  {now: train.gaudi_refill_bytes, value: 0.006167, min: 0.002, max: 0.012}
train.matmul_gain_trainium:
  {now: train.matmul_gain_trainium, value: 0.5486, min: 0.4, max: 1.0}
train.fused_traffic:
  {now: train.fused_traffic, value: 1.14, min: 0.8, max: 2.0}
train.launch_us:
  {now: train.launch_us, value: 45.24, min: 10, max: 100}
train.collective_skew:
  {now: train.collective_skew, value: 1.054, min: 1, max: 1.6}
train.allocator_slack:
  {now: train.allocator_slack, value: 0.05116, min: 0, max: 0.25}
