# SPDX-License-Identifier: MIT
version: 1
description: one MI450 (gfx1250)
pcs_version: 1.7 # the first with stochastic sampling on this chip
cards:
  - chip: mi450
