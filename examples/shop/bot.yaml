# Every setting is optional. docs/content.md lists them.
synonyms:
  delivery: [shipping, postage]

kg:
  sheets:
    # Cost price is not listed, so it never leaves the sheet.
    - file: products.csv
      subject: Product
      aliases: Also called
      columns: [Category, Price, Colour, Material, Power, Brightness, Weight, Height, Battery life, Warranty,
                Dimmable, Made by, Works with]
  relations:
    Price:
      reply: "{subject} costs {object}."
    Founded in:
      reply: "{subject} was founded in {object}."
    Colour:
      reply: "{subject} comes in {object}."
      reverse_reply: "In {object} we have {subject}."
