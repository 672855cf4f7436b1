# SPDX-License-Identifier: MIT
version: 1
description: Instinct MI210
product: AMD Instinct MI210
device_id: 0x740f
pci_revision: 0x02
pci_class: 0x038000
target: gfx90a
gc: 9.4.2
external_revision: 0x3d
xccs: 1
se_per_xcc: 8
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
cu_per_sa: 14
lds_kb: 64
sdma_xgmi_engines: 3
clock_mhz: 1700
memory_mhz: 1600
memory_width: 4096
vram_mb: 65520
l1_kb: 16
instruction_cache_kb: 32
scalar_cache_kb: 16
l2_kb: 8192
capability: 746037888
debug_prop: 470
mec_firmware: 92
sdma_firmware: 9
host_trap_min: 1
active_cus: [0x1fff, 0x3ffe, 0x1fff, 0x3fdf, 0x3bff, 0x3ffe, 0x3ff7, 0x1fff]
