# SPDX-License-Identifier: MIT
version: 1
description: one MI300X (gfx942, 8 XCCs); the default
cards:
  - chip: mi300x
