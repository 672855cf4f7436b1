# SPDX-License-Identifier: MIT
version: 1
description: an MI450, an MI210 and a gfx1036 that has no counters
pcs_version: 1.7
cards:
  - chip: mi450
  - chip: mi210
  - chip: raphael
