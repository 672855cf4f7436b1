# SPDX-License-Identifier: MIT
version: 1
description: one MI355X (gfx950), with CU 1 missing in XCC 3
cards:
  - chip: mi355x
