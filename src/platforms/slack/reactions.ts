/** Slack takes a reaction by its name alone. */
export const REACTIONS = Object.fromEntries(
  `👍 +1, 👎 -1, 👀 eyes, ✅ white_check_mark, ✔ heavy_check_mark, ❌ x, ❓ question, ❗ exclamation, ⚠ warning,
  🚫 no_entry_sign, ⏳ hourglass_flowing_sand, ⌛ hourglass, 🎉 tada, 🚀 rocket, 🔥 fire, ✨ sparkles, ⭐ star, ⚡ zap,
  💯 100, 💡 bulb, 📌 pushpin, 📝 memo, 🔍 mag, 🔒 lock, 🐛 bug, 🤖 robot_face, 🏆 trophy, ❤ heart, 💔 broken_heart,
  👋 wave, 👏 clap, 🙏 pray, 🙌 raised_hands, 👌 ok_hand, 💪 muscle, 🤝 handshake, 🤷 shrug, 😀 grinning, 😁 grin,
  😄 smile, 😆 laughing, 😂 joy, 🙂 slightly_smiling_face, 😊 blush, 😉 wink, 😍 heart_eyes, 😎 sunglasses,
  🤔 thinking_face, 😕 confused, 😮 open_mouth, 😢 cry, 😭 sob, 😱 scream, 😠 angry, 😡 rage`
    .split(',')
    .map((pair) => pair.trim().split(' ') as [string, string]),
);
