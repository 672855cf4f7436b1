# SPDX-License-Identifier: MIT
version: 1
description: Linux 6.12, KFD 1.17, no profiler call
interface: mainline
kfd_minor: 17
drm_minor: 61
last_ioctl: 0x26
gfx1250_pairs_cus: yes
