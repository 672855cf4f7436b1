# SPDX-License-Identifier: MIT
version: 1
description: Linux 7.3 with posted patches, profiler version 2 and the CU bitmap query
interface: mainline
kfd_minor: 23
drm_minor: 64
last_ioctl: 0x28
profiler_ioctl: 0x28
deadlock: yes
ptl_support: yes
ptl_op: yes
shows_capability2: yes
profiler_version: 2
ptl_op_checks_hardware: yes
partition_unique_ids: yes
query_0x25: cu-bitmap
