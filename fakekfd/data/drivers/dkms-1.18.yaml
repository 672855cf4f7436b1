# SPDX-License-Identifier: MIT
version: 1
description: AMD's driver at KFD 1.18, profiler at 0x86, no PTL call
interface: dkms
drm_minor: 64
ptl_support: yes
pcs_version: 1.6
shows_capability2: yes
module_version: 6.16.6
kfd_minor: 18
last_ioctl: 0x26
profiler_ioctl: 0x86
profiler_version: 1
