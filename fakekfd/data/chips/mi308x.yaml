# SPDX-License-Identifier: MIT
version: 1
description: Instinct MI308X
product: AMD Instinct MI308X
device_id: 0x74a2
vf_device_id: 0x74b6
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
xccs: 4
sdma_xgmi_engines: 6
clock_mhz: 1420
vram_mb: 196608
l3_kb: 65536
capability: 746037888
active_cus: [0x1f, 0x2f, 0x1f, 0x2f]
