# SPDX-License-Identifier: MIT
version: 1
# Caches, capabilities and firmware are stand-ins.
description: the two-CU graphics of a Ryzen 7000
product: AMD Radeon Graphics
device_id: 0x164e
pci_revision: 0xc1
target: gfx1036
gc: 10.3.6
family: 149
external_revision: 0x01
integrated: yes
pci_class: 0x030000
xccs: 1
simd_per_cu: 2
wave_size: 32
waves_per_simd: 16
lds_kb: 64
gws: 64
scratch_slots: 32
instruction_cache_kb: 32
scalar_cache_kb: 16
debug_prop: 1495
se_per_xcc: 1
sa_per_se: 1
cu_per_sa: 2
sdma_engines: 1
sdma_queues: 2
cp_queues: 8
clock_mhz: 2200
memory_mhz: 2400
memory_width: 128
vram_mb: 2048
l1_kb: 16
gl1_kb: 128
l2_kb: 256
capability: 671326848
mec_firmware: 22
sdma_firmware: 9
