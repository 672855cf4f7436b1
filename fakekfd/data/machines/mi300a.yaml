# SPDX-License-Identifier: MIT
version: 1
description: one MI300A (gfx942, 6 XCCs)
cards:
  - chip: mi300a
