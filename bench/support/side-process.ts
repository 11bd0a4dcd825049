const side = await import(`../sides/${process.argv[2]}.js`);

process.on('message', ({ name, args }: { name: string; args: unknown[] }) => {
  void Promise.resolve(side[name](...args)).then((result) => process.send!({ result }));
});
process.on('disconnect', () => process.exit());
process.send!('ready');
