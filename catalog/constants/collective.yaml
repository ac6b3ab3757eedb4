# Constants of the collective model (docs/collective.md). One set for each link technology, one for
# each kind of network, and one for the library. "NCCL's tuning" is src/graph/tuning.cc of NCCL
# 2.30.7; Azure's and OCI's pass marks are those of azurehpc-health-checks and oci-hpc.
# Only one technology and one network apply to a cluster, so `ridge calibrate` moves few of these.

# NVLink 3 and older: V100, A100
nvlink3_launch_us:
  {value: 9.524, prior: 6.6, min: 4, max: 12, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "NCCL's tuning starts a ring at 6.6 us with LL."}
nvlink3_hop_us:
  {value: 0.8001, prior: 0.8, min: 0.5, max: 1.5, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "NCCL's tuning: 0.6 us for an NVLink hop with LL, and at least 1 us once there are several
     nodes."}
nvlink3_efficiency:
  {value: 0.8, min: 0.74, max: 0.86, origin: measured, sources: [nccl-tuning, azure-health-checks],
   calibrated: true,
   basis: "NCCL counts 20 of a link's 25 GB/s. Azure's pass mark for 8 A100 is 228 of 300 GB/s."}

# NVLink 4: Hopper. Its hop is NVLink 3's.
nvlink4_launch_us:
  {value: 4.727, prior: 6.6, min: 4, max: 12, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "NCCL's tuning starts a ring at 6.6 us with LL."}
nvlink4_efficiency:
  {value: 0.8486, prior: 0.82, min: 0.76, max: 0.88, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv], calibrated: true,
   basis: "NCCL counts 20.6 of a link's 25 GB/s."}
nvlink4_switch_efficiency:
  {value: 0.68, min: 0.62, max: 0.74, origin: measured,
   sources: [nccl-tests-issue-212, nccl-tests-issue-290, nccl-tuning], calibrated: true,
   basis: "Of the wire, under NVLS. NCCL's maintainers expect 476 to 480 GB/s of bus bandwidth on 8
     H100 (nccl-tests issues 212 and 290), which is 0.68; its tuning gives 0.70."}

# NVLink 5: Blackwell
nvlink5_launch_us:
  {value: 7.382, prior: 6.6, min: 4, max: 12, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "NCCL's tuning starts a ring at 6.6 us with LL."}
nvlink5_hop_us:
  {value: 1.319, prior: 0.9, min: 0.5, max: 1.6, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "NCCL's tuning: 0.6 us for an NVLink hop with LL, and at least 1 us once there are several
     nodes."}
nvlink5_efficiency:
  {value: 0.802, min: 0.72, max: 0.88, origin: assumed, sources: [nccl-tuning], calibrated: true,
   basis: "NCCL counts 40.1 of a link's 50 GB/s."}
nvlink5_switch_efficiency:
  {value: 0.6, min: 0.55, max: 0.68, origin: measured, sources: [nccl-tuning, oci-health-checks],
   calibrated: true,
   basis: "Of the wire, under NVLS. NCCL's tuning gives 0.74 x 0.80; OCI's pass mark for 8 B300, 800
     GB/s of bus bandwidth, is 0.57."}

# A mesh of direct links: AMD Instinct, Gaudi
mesh_launch_us:
  {value: 10, min: 6, max: 16, origin: assumed, sources: [nccl-tuning],
   basis: "RCCL descends from NCCL, whose tuning starts at 6.6 to 14 us."}
mesh_hop_us:
  {value: 1.285, prior: 1.4, min: 0.8, max: 2.4, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "NCCL's tuning: a local hop costs at least 1 us across nodes, and 2 us on AMD hosts."}
mesh_efficiency:
  {value: 0.7149, prior: 0.71, min: 0.68, max: 0.78, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv], calibrated: true,
   basis: "Azure's and OCI's pass marks for 8 MI300X are 314 and 310 of 448 GB/s."}

# A torus: TPU, Trainium. No measured collective covers these.
torus_launch_us:
  {value: 5, min: 2, max: 15, origin: assumed, sources: [nccl-tuning],
   basis: "An assumption: a little under NCCL's 6.6 us, as a compiled program launches no kernel."}
torus_hop_us:
  {value: 1, min: 0.5, max: 2, origin: assumed, sources: [scaling-book],
   basis: "About 1 us a hop (Austin et al., How to Scale Your Model, chapter 3)."}
torus_efficiency:
  {value: 0.9, min: 0.8, max: 0.97, origin: assumed, sources: [scaling-book], calibrated: true,
   basis: "An assumption. The catalog's link rates, from How to Scale Your Model, are already 10%
     under Google's."}

# PCIe cards in one host
pcie_launch_us:
  {value: 4.5, min: 3, max: 9, origin: measured,
   sources: [aiconfigurator-l40s, aiconfigurator-rtx-pro-6000],
   basis: "AIConfigurator's tables: 1 KiB between two L40S or two RTX PRO 6000 takes 5 to 7 us."}
pcie_hop_us:
  {value: 1.3, min: 0.9, max: 1.8, origin: measured,
   sources: [aiconfigurator-l40s, aiconfigurator-rtx-pro-6000],
   basis: "The same tables: an all-reduce over 8 cards, 14 hops, takes 22 to 24 us."}
pcie_efficiency:
  {value: 0.61, min: 0.5, max: 0.78, origin: measured,
   sources: [aiconfigurator-l40s, aiconfigurator-rtx-pro-6000],
   basis: "Through the CPU, between two cards or to a Slingshot NIC. The same tables: 20 of 32 GB/s
     on L40S, 38 of 64 GB/s on RTX PRO 6000."}
shared_pcie_efficiency:
  {value: 0.4765, prior: 0.4, min: 0.05, max: 0.75, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv], calibrated: true,
   basis: "Three cards or more; it depends on the host above all. Four hosts reach 0.38 to 0.49, but
     four L40S in a fifth only 0.16 and eight 0.05."}
bridge_efficiency:
  {value: 0.85, min: 0.7, max: 0.9, origin: measured, sources: [azure-ncv4-a100],
   basis: "Two bridged A100 PCIe on Azure reach 225 of 300 GB/s, with the ring's extra step."}
host_link_efficiency:
  {value: 0.78, min: 0.75, max: 0.9, origin: measured, sources: [nccl-tuning, azure-health-checks],
   basis: "Between a GPU and its NIC. NCCL counts 24 of PCIe 4's 31 GB/s, and Azure wants 380 Gb/s
     from a port behind PCIe 5."}

# InfiniBand and RoCE
rdma_efficiency:
  {value: 0.9541, prior: 0.93, min: 0.85, max: 0.97, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv], calibrated: true,
   basis: "Azure's and OCI's pass marks for one port are 0.88 to 0.96 of its rate."}
rdma_hop_us:
  {value: 10.53, prior: 8, min: 4, max: 14, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv], calibrated: true,
   basis: "NCCL's tuning: a tree's network hop is 5 us with LL and 8.5 us with LL128, plus the NIC's
     own latency."}
rdma_bulk_hop_factor:
  {value: 3.046, prior: 2.5, min: 1.6, max: 4.5, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "NCCL's tuning: 14 to 21 us with Simple, plus twice the NIC's own latency, against 5 to
     8.5."}
rdma_ll_gbs:
  {value: 22.5, min: 10, max: 45, origin: assumed, sources: [nccl-tuning],
   basis: "NCCL's tuning caps LL across nodes at 19 to 39 GB/s, and at 22.5 on two nodes with AMD
     CPUs."}

# AWS Elastic Fabric Adapter. What is not here is as for InfiniBand.
early_efa_efficiency:
  {value: 0.86, min: 0.8, max: 0.9, origin: measured, sources: [aws-p4de-a100], calibrated: true,
   basis: "Before p5, without RDMA writes. Two p4d nodes reach 43 of 50 GB/s."}
efa_hop_us:
  {value: 32.74, prior: 33, min: 20, max: 70, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "AWS's plugin declares 75 us to NCCL for p4d and p5 (aws-ofi-nccl, src/platform-aws.c),
     taken as a hop with Simple."}

# HPE Slingshot. Its efficiency is InfiniBand's: two GH200 with one NIC each reach 0.92 (nccl-tests
# issue 369).
slingshot_hop_us:
  {value: 7, min: 4, max: 14, origin: measured, sources: [nccl-tests-issue-369],
   basis: "The same two GH200 add 1 KiB in 19 us, which leaves 7 us for each of two hops."}
slingshot_bulk_hop_factor:
  {value: 16.64, prior: 14, min: 4, max: 30, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "The same two GH200 need 340 to 480 us for 1 to 2 MiB, about 150 us a hop."}
slingshot_ll_gbs:
  {value: 1.5, min: 0.5, max: 5, origin: measured, sources: [nccl-tests-issue-369],
   basis: "The same two GH200 need 89 us for 128 KiB and 245 us for 256 KiB."}

# Omni-Path, which no nccl-tests run covers. Its delays are Slingshot's, as both match tags.
omnipath_efficiency:
  {value: 0.34, min: 0.1, max: 0.95, origin: hand-tuned,
   sources: [ml-engineering-network, bigscience], calibrated: true,
   basis: "WEAK: one cluster, with the 100 Gb/s generation. Jean Zay gave 135 Gb/s (Bekman, Machine
     Learning Engineering); its nodes have four NICs, and BigScience's training runs there imply the
     same share."}

# TCP through the kernel's sockets
tcp_efficiency:
  {value: 0.9, min: 0.8, max: 0.95, origin: assumed,
   basis: "Headers leave 0.94 of an Ethernet link at a 1500-byte MTU."}
tcp_hop_us:
  {value: 25, min: 15, max: 80, origin: measured, sources: [alcf-polaris-tcp],
   basis: "Two Polaris nodes without their network plugin add 1 KiB in 54 us."}
tcp_bulk_hop_factor:
  {value: 6, min: 2, max: 20, origin: measured, sources: [alcf-polaris-tcp],
   basis: "The same nodes need 2.8 ms for 4 MiB, 0.4 ms more than their rate explains."}
tcp_ll_gbs:
  {value: 0.5, min: 0.2, max: 2, origin: measured, sources: [alcf-polaris-tcp],
   basis: "The same nodes need 647 us for 256 KiB."}
socket_gbs:
  {value: 1.6, min: 0.8, max: 6, origin: measured,
   sources: [alcf-polaris-tcp, nccl-issue-209, nccl-issue-450], calibrated: true,
   basis: "What one rank's thread sends with NCCL's defaults. Polaris moves 3.2 GB/s with two; NCCL
     issue 209 has 1.9 with one, and issue 450 has 4.5 to 5.2 with four channels."}
host_sockets_gbs:
  {value: 5.5, min: 3, max: 12, origin: measured, sources: [alcf-polaris-tcp, nccl-issue-450],
   calibrated: true,
   basis: "What all of a node's threads send. Four on Polaris move 5.3 GB/s in an all-to-all, and
     the best tuning in NCCL issue 450 reaches 4 to 6 of 12.5 GB/s."}

# The library
host_launch_us:
  {value: 4.5, min: 3, max: 6, origin: measured,
   sources: [collective-small.csv, collective-more.csv],
   basis: "One thread's time to start one GPU's kernel. Under nccl-tests' -g the smallest sizes take
     16 us on 4 GPUs, 35 to 43 on 8 and 61 on 12."}
ll_rate_share:
  {value: 0.5, min: 0.2, max: 0.5, origin: assumed, sources: [nccl-tuning],
   basis: "LL carries 8 bytes of data in 16."}
ll_shared_pcie_rate_share:
  {value: 0.25, min: 0.1, max: 0.5, origin: measured, sources: [aiconfigurator-rtx-pro-6000],
   basis: "The same among three PCIe cards or more, which write into host memory. Eight RTX PRO 6000
     reach 5.9 GB/s at 512 KiB and 24 at large sizes."}
ll128_rate_share:
  {value: 0.8257, prior: 0.85, min: 0.65, max: 0.94, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "LL128 carries 120 bytes of data in 128; NCCL's tuning gives it 0.78 to 0.94."}
ll128_hop_factor:
  {value: 2, min: 1.4, max: 3.2, origin: assumed, sources: [nccl-tuning],
   basis: "Over an LL hop. NCCL's tuning: 1.5 to 3.2."}
simple_hop_factor:
  {value: 2.573, prior: 3, min: 2, max: 6, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "Over a local LL hop. NCCL's tuning: 3.4 us, which is 2.6 to 5.7 of the LL hops above."}
ring_network_hop_share:
  {value: 0.54, min: 0.45, max: 1, origin: assumed, sources: [nccl-tuning],
   basis: "A ring's network hop over a tree's. NCCL's tuning: 2.7 us over 5 with LL, and 0.47 to 1
     otherwise."}
ring_extra_steps:
  {value: 0.458, prior: 0.4, min: 0, max: 1, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "The first step only sends and the last only receives, so at most one step is lost. It
     shows most with two ranks."}
tree_efficiency:
  {value: 0.85, min: 0.75, max: 0.95, origin: assumed, sources: [nccl-tuning],
   basis: "Of the scale-up links. NCCL's tuning: 0.78 to 0.92."}
pat_efficiency:
  {value: 0.75, min: 0.6, max: 0.9, origin: assumed, sources: [nccl-tuning],
   basis: "NCCL's tuning."}
nvls_latency_us:
  {value: 25, min: 15, max: 45, origin: assumed, sources: [nccl-tuning],
   basis: "NCCL's tuning."}
tree_nics:
  {value: 8, min: 8, max: 12, origin: hand-tuned, sources: [nccl-tuning, collective-large.csv],
   basis: "The NICs that a tree keeps busy in one domain: a node's eight, and few more in a rack,
     where NCCL's tuning caps each channel."}
early_tree_nic_gbs:
  {value: 11.8, min: 8, max: 16, origin: assumed, sources: [nccl-tuning],
   basis: "Before Hopper a tree has one channel for each NIC, and NCCL's tuning caps it at 23.6 GB/s
     up and down together. So two nodes with 200 Gb/s NICs gain nothing on a ring."}
peer_efficiency:
  {value: 0.95, min: 0.85, max: 1, origin: measured, sources: [xxrjun-h100],
   basis: "All-to-all and send-recv over a ring's rate on the same links: on 8 H100 an all-to-all
     reaches 348 GB/s and an all-gather 362 (xxrjun/nccl-tests-cluster)."}
network_peer_hops:
  {value: 0.3, min: 0.1, max: 1, origin: assumed, sources: [nccl-tuning],
   basis: "In network hops: the proxy thread's work for each remote peer of an all-to-all. NCCL's
     tuning charges 2.8 us a rank where it visits each in turn."}
peer_channels:
  {value: 64, min: 32, max: 128, origin: assumed,
   basis: "NCCL has at most 64 channels, and gives each peer fewer as the ranks grow."}
channel_gbs:
  {value: 15.2, min: 10, max: 25, origin: measured, sources: [xxrjun-h100],
   basis: "One channel to a remote peer: send-recv over ten H100 nodes holds 15.2 GB/s
     (xxrjun/nccl-tests-cluster)."}
fill_factor:
  {value: 0.4957, prior: 0.5, min: 0, max: 2, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "A pipeline with the best chunk size loses twice the geometric mean of latency and
     transfer time if no chunks overlap, and nothing if all do."}
fill_limit:
  {value: 3.187, prior: 4, min: 1, max: 16, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "In latencies. NCCL's buffers hold 8 chunks, and its tuning has trees at full rate by 256
     MiB."}
ll_fill_limit:
  {value: 0.1634, prior: 0.2, min: 0, max: 0.5, origin: fitted,
   sources: [collective-large.csv, collective-small.csv, collective-more.csv],
   basis: "In latencies. LL streams words, not chunks; it loses only the time to bring in more
     threads and channels."}
peer_fill_limit:
  {value: 8, min: 1, max: 16, origin: hand-tuned,
   sources: [collective-small.csv, collective-more.csv],
   basis: "In latencies, as fill_limit. A direct transfer starts sooner, so its buffers are worth
     more of them."}
peer_fill_factor:
  {value: 1, min: 0, max: 2, origin: assumed,
   basis: "As fill_factor, for transfers straight to each peer: the middle of its range."}
congestion_per_level:
  {value: 0.01, min: 0, max: 0.02, origin: hand-tuned, sources: [aws-p5en-h200], calibrated: true,
   basis: "Rate lost for each doubling of the domains, as flows collide and the slowest link sets
     the pace. AWS's 16-node p5en example still reaches 0.92 of its NICs."}
ring_proxy_hops:
  {value: 0.67, min: 0, max: 1.5, origin: assumed, sources: [nccl-tuning],
   basis: "Added to each local hop of a ring that crosses the network, as the proxy thread posts
     every step. NCCL's tuning raises 0.6 us to 1 us."}

# One cluster's departure from the usual
latency_factor:
  {value: 1, min: 0.5, max: 6, origin: assumed, calibrated: true,
   basis: "Scales the launch and every hop. Two published MI300X and MI355X node pairs add 1 KiB in
     221 and 47 us."}
network_rate_factor:
  {value: 1, min: 0.3, max: 1, origin: assumed, calibrated: true,
   basis: "Scales the network's efficiency. Google's TCPX example reaches half of its NICs' rate."}
