tasks:
  engineer:
    title: Book an engineer
    examples: [book an engineer, I need an engineer visit, can someone come and fix my line, arrange a repair visit]
    slots:
      day: {type: date, ask: Which day suits you?}
    reply: An engineer will come on {day}.
  order:
    title: Track my order
    examples: [where is my order, track my order, when will my order arrive, has my router been sent]
    reply: Your order arrives on 12 March.
