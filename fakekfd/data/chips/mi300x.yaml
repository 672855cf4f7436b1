# SPDX-License-Identifier: MIT
version: 1
description: Instinct MI300X
product: AMD Instinct MI300X
device_id: 0x74a1
vf_device_id: 0x74b5
target: gfx942
gc: 9.4.3
external_revision: 0x47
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
cu_per_sa: 10
lds_kb: 64
memory_mhz: 1300
capability2: 1
mec_firmware: 192
sdma_firmware: 25
sos_firmware: 0x0036081a
xccs: 8
sdma_xgmi_engines: 14
clock_mhz: 2100
vram_mb: 196592
l3_kb: 262144
capability: 2893521536
active_cus: [
  0x3ff, 0x1ff, 0x3ff, 0x1ff,
  0x3ff, 0x3fe, 0x3ff, 0x1ff,
  0x1ff, 0x3ff, 0x3ff, 0x3df,
  0x3ff, 0x1ff, 0x3f7, 0x3ff,
  0x3fe, 0x3ff, 0x3ff, 0x2ff,
  0x3ff, 0x3bf, 0x3ff, 0x1ff,
  0x3ff, 0x3ff, 0x3ef, 0x3fb,
  0x37f, 0x3ff, 0x1ff, 0x3ff,
  ]
