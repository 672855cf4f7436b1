# SPDX-License-Identifier: MIT
version: 1
description: one RX 7900 XT (gfx1100, 6 SEs, 84 of 96 CUs)
cards:
  - chip: navi31
    product: Radeon RX 7900 XT
    pci_revision: 0xcc
    clock_mhz: 2075
    memory_width: 320
    vram_mb: 20464
    l3_kb: 81920
    active_cus: [
      0xff, 0x3f,
      0xff, 0xcf,
      0xfc, 0xff,
      0xff, 0xf3,
      0xcf, 0xff,
      0xff, 0xfc,
      ]
