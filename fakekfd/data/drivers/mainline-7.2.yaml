# SPDX-License-Identifier: MIT
version: 1
description: Linux 7.2, KFD 1.23, profiler at 0x28; the lock can deadlock
interface: mainline
kfd_minor: 23
drm_minor: 64
last_ioctl: 0x28
profiler_ioctl: 0x28
deadlock: yes
ptl_support: yes
ptl_op: yes
shows_capability2: yes
profiler_version: 1
gfx1250_pairs_cus: yes
