const sharp = require('sharp');
const { checksum } = require('./checksum');
const { waitAtGate } = require('./gate');

const raw = { width: 1600, height: 1200, channels: 3 };

async function main() {
  waitAtGate();
  const seed = checksum('sharp');
  const pixels = Buffer.alloc(raw.width * raw.height * raw.channels).map((_, index) => seed + (index % 4801));
  await sharp(pixels, { raw }).png().toFile('original.png');
  const thumbnail = (format) => sharp('original.png').resize(400).blur(2).toFile(`thumbnail.${format}`);
  console.log(await Promise.all(['jpeg', 'png', 'webp'].map(thumbnail)));
  await sharp(Buffer.from('no image'))
    .metadata()
    .catch((error) => console.log(error.message));
}

main();
