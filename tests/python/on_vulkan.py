"""The tests of values, on the Vulkan device that the environment names."""

import test_values

import raido


class ValuesOnVulkan(test_values.Values):
    backend = "vulkan"
    works_in_place = False

    def test_the_device_is_listed(self):
        names = [each.name for each in raido.devices() if each.backend == "vulkan"]
        self.assertIn("llvmpipe", names[0])
