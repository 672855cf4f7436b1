# SPDX-License-Identifier: MIT
version: 1
description: Instinct MI355X
product: AMD Instinct MI355X
device_id: 0x75a3
vf_device_id: 0x75b3
target: gfx950
gc: 9.5.0
external_revision: 0x50
pci_class: 0x120000
partition: spx
se_per_xcc: 4
sa_per_se: 1
simd_per_cu: 4
wave_size: 64
waves_per_simd: 8
gws: 64
scratch_slots: 32
sdma_engines: 2
sdma_queues: 8
cp_queues: 24
xgmi: yes
family: 141
memory_width: 8192
l1_kb: 32
instruction_cache_kb: 64
scalar_cache_kb: 16
l2_kb: 4096
debug_prop: 1511
host_trap_min: 1
stochastic_min: 256
xccs: 8
cu_per_sa: 9
lds_kb: 160
sdma_xgmi_engines: 14
clock_mhz: 2400
memory_mhz: 2000
vram_mb: 294896
l3_kb: 262144
capability: 2889327232
capability2: 1
mec_firmware: 36
sdma_firmware: 12
# As on a real MI350X: CU 1 is missing from two SEs of XCC 3.
active_cus: [
  0x1ef, 0x1fe, 0x0ff, 0x1fe,
  0x0ff, 0x1fe, 0x1df, 0x1df,
  0x0ff, 0x1fe, 0x1ef, 0x1ef,
  0x0ff, 0x1fe, 0x1fd, 0x1fd,
  0x0ff, 0x1fe, 0x0ff, 0x1fe,
  0x0ff, 0x1fe, 0x0ff, 0x1fe,
  0x0ff, 0x1fe, 0x0ff, 0x1fe,
  0x0ff, 0x1fe, 0x0ff, 0x1fe,
  ]
