# SPDX-License-Identifier: MIT
version: 1
description: one RX 9070 XT (gfx1201)
cards:
  - chip: navi48
