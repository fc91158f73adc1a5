format_version: 1
points:
  - arena: [1.5, 1.5, 0]   # metres; z is up, and y is to the left of x
    pixels: {IMG_0012.JPG: [1804, 2210], IMG_0031.JPG: [655, 1930]}
  - arena: [-1.5, 1.5, 0]
    pixels: {IMG_0012.JPG: [212, 2391], IMG_0047.JPG: [3120, 2044]}
  - arena: [-1.5, -1.5, 0]
    pixels: {IMG_0047.JPG: [940, 2302], IMG_0058.JPG: [2571, 1876]}
