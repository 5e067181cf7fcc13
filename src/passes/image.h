// Textures and render targets on the device. They stay in the general layout.
#ifndef ZS_PASSES_IMAGE_H
#define ZS_PASSES_IMAGE_H

#include "backend/vulkan.h"
#include "source/media.h"

#define ZS_TARGET_FORMAT VK_FORMAT_R32G32B32A32_SFLOAT

typedef struct zs_image_shape {
    zs_sampler_type type;
    VkFormat format; // shaders can write ZS_TARGET_FORMAT
    uint32_t width, height, layers;
    bool mipmaps;
} zs_image_shape;

// Starts zeroed, and may be destroyed in any state.
typedef struct zs_image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView whole, top; // all levels, and the first alone
    VkExtent3D extent;
    uint32_t levels, faces;
} zs_image;

// Every texel starts at zero. These two use `batch`, and wait for it.
zs_status zs_image_create(const zs_vulkan *vk, zs_batch *batch, const zs_image_shape *shape, zs_image *image,
                          zs_error *error);
zs_status zs_image_upload(const zs_vulkan *vk, zs_batch *batch, const zs_image *image, const uint8_t *rgba,
                          zs_error *error);

// Records the making of every further level from the first.
void zs_image_reduce(const zs_vulkan *vk, const zs_batch *batch, const zs_image *image);

void zs_image_destroy(const zs_vulkan *vk, zs_image *image);

zs_status zs_sampler_create(const zs_vulkan *vk, const zs_channel *channel, VkSampler *sampler,
                            zs_error *error);

#endif
