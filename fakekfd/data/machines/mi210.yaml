# SPDX-License-Identifier: MIT
version: 1
description: one MI210 (gfx90a)
cards:
  - chip: mi210
