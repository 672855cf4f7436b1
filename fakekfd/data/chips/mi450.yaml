# SPDX-License-Identifier: MIT
version: 1
# No capture of this chip is public. The ids and the 256 CUs are those of AMD's emulator; the spare
# CU slots, family, caches, capabilities, firmware and sampling ranges are stand-ins.
description: Instinct MI450 series
product: AMD Instinct MI450
device_id: 0x75c1
pci_class: 0x120000
target: gfx1250
gc: 12.1.0
family: 152
external_revision: 0x50
partition: spx
xccs: 8
se_per_xcc: 2
sa_per_se: 2
cu_per_sa: 9
simd_per_cu: 4
wave_size: 32
waves_per_simd: 16
lds_kb: 320
gws: 64
scratch_slots: 32
sdma_engines: 2
sdma_xgmi_engines: 14
sdma_queues: 8
cp_queues: 24
xgmi: yes
clock_mhz: 2400
memory_mhz: 2000
memory_width: 8192
vram_mb: 442368
l1_kb: 32
instruction_cache_kb: 64
scalar_cache_kb: 16
l2_kb: 4096
capability: 1745068672
debug_prop: 1495
mec_firmware: 100
sdma_firmware: 20
host_trap_min: 512
stochastic_min: 256
clock_hold: yes
active_cus: [
  0x0ff, 0x1fe, 0x0ff, 0x1fe,
  0x1ef, 0x0ff, 0x1fe, 0x0ff,
  0x0ff, 0x1df, 0x17f, 0x1fe,
  0x1f7, 0x1fe, 0x0ff, 0x1bf,
  ]
