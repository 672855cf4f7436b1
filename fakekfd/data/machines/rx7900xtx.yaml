# SPDX-License-Identifier: MIT
version: 1
description: one RX 7900 XTX (gfx1100, 6 SEs)
cards:
  - chip: navi31
