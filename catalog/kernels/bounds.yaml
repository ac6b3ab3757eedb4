# The constants of each kind of kernel. ridge-fit-kernels pulls each towards its prior, and keeps it
# within its bounds. Shares are of the device's rates, which catalog/constants/kernel.yaml sets.
# A pass is one read or write of a tensor at the rate of a copy, hidden behind nothing.
origin: assumed
bounds:
  matmul:
    floor: {prior: 1.3, min: 0.3, max: 6, is: "the fixed time, in kernel launches"}
    rate: {prior: 1, min: 0.3, max: 1.6, is: "the share of the sustained matmul rate"}
    bandwidth: {prior: 1, min: 0.4, max: 1.15, is: "the share of a copy's rate"}
    l2_mb: {prior: 0.1, min: 0.005, max: 0.7, is: "weights that stay in L2 in a benchmark, per SM"}
    boost: {prior: 0.1, min: 0, max: 0.35, is: "the time that an idle GPU's higher clock saves"}
    ramp: {prior: 100, min: 0, max: 1500, is: "a tile's prologue and epilogue, as added depth"}
    tail: {prior: 0.4, min: 0, max: 1, is: "the share of the last wave's idle SMs that is lost"}
    small_tile: {prior: 0.2, min: 0, max: 1, is: "the cost of a smaller tile's extra loads"}
    depth_ns: {prior: 0.15, min: 0, max: 3, is: "latency for each unit of depth"}
    input_passes: {prior: 1, min: 0, max: 6, is: "quantising the input"}
  prefill-attention:
    floor: {prior: 3, min: 0.5, max: 8, is: "the fixed time, in kernel launches"}
    rate: {prior: 1.1, min: 0.2, max: 2.6, is: "the share of the 16-bit attention rate"}
    boost: {prior: 0.05, min: 0, max: 0.35, is: "the time that an idle GPU's higher clock saves"}
    ramp: {prior: 100, min: 0, max: 800, is: "a tile's start and masked diagonal, as added keys"}
    rows: {prior: 100, min: 1, max: 256, is: "the queries that a short sequence is padded to"}
    tail: {prior: 0.8, min: 0, max: 3, is: "waves lost in waiting for the longest tile"}
    softmax: {prior: 64, min: 0, max: 600, is: "the softmax, as added head width"}
    input_passes: {prior: 2, min: 0, max: 8, is: "writing new keys and values to the cache"}
    output_passes: {prior: 0.5, min: 0, max: 4, is: "queries and outputs"}
  decode-attention:
    floor: {prior: 3, min: 0.5, max: 8, is: "the fixed time, in kernel launches"}
    rate: {prior: 0.7, min: 0.03, max: 2, is: "the share of the 16-bit attention rate"}
    bandwidth: {prior: 1, min: 0.3, max: 1.15, is: "the share of a copy's rate"}
    l2_mb: {prior: 0.45, min: 0.02, max: 1, is: "KV cache that stays in L2 in a benchmark, per SM"}
    ramp: {prior: 200, min: 0, max: 1200, is: "a block's start, as added keys"}
    rows: {prior: 24, min: 1, max: 128, is: "the rows that one KV head's queries are padded to"}
    splits: {prior: 40, min: 1, max: 200, is: "the most SMs that share one sequence's keys"}
    merge_us: {prior: 4, min: 0, max: 20, is: "merging the splits of a long sequence"}
    head_us: {prior: 0.04, min: 0, max: 0.4, is: "an SM's time to load and store one query head"}
    unshared_ps: {prior: 30, min: 0, max: 200, is: "an SM's time for a value that one head reads"}
  experts:
    floor: {prior: 5, min: 1, max: 24, is: "the fixed time, in kernel launches"}
    rate: {prior: 0.8, min: 0.1, max: 1.5, is: "the share of the sustained matmul rate"}
    bandwidth: {prior: 1, min: 0.25, max: 1.15, is: "the share of a copy's rate"}
    l2_mb: {prior: 0.35, min: 0.02, max: 1, is: "weights that stay in L2 in a benchmark, per SM"}
    ramp: {prior: 100, min: 0, max: 1000, is: "a tile's prologue and epilogue, as added depth"}
    rows: {prior: 32, min: 0, max: 160, is: "padding added to each expert's rows"}
    depth_ns: {prior: 1, min: 0, max: 10, is: "latency for each unit of the hidden size"}
    sort_us: {prior: 6, min: 0, max: 40, is: "sorting a batch of tokens by expert"}
    large_tile: {prior: 0.05, min: 0, max: 1, is: "slower reads once tokens outnumber experts"}
    wide_expert: {prior: 0.1, min: 0, max: 3, is: "slower matmuls of experts too large for L2"}
    input_passes: {prior: 1.5, min: 0, max: 8, is: "the GPU's own rows, into and between matmuls"}
    output_passes: {prior: 1, min: 0, max: 6, is: "the output, with a slot for every routed token"}
    slot_passes: {prior: 0.5, min: 0, max: 8, is: "the activation, over the same slots"}
