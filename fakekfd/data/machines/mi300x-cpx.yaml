# SPDX-License-Identifier: MIT
version: 1
description: eight MI300X in CPX mode, 64 GPU nodes
cpus: 2
cards:
  - chip: mi300x
    count: 8
    partition: cpx
