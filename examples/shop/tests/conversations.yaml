# botmux eval . tests/conversations.yaml
now: 2027-03-10T09:00Z # A Wednesday.
actions:
  track_order: {status: out for delivery}
  cancel_order: {refund: $49}
  return_item: {reference: RT1001}

conversations:
  - name: tracking needs no confirmation
    turns:
      - {user: "where is my order?", outcome: prompted, says: order number}
      - {user: "why do you need that?", says: confirmation e-mail}
      - {user: fl20481, calls: track_order, says: FL20481 is out for delivery}

  - name: a return, with a digression and corrections
    turns:
      - user: I want to return 2 Ember Smart Bulbs
        slots: {product: Ember Smart Bulb, quantity: 2}
      - {user: change that to 40, says: at most 10, slots: {quantity: 2}}
      - {user: FL20481, says: courier}
      - {user: courier please, says: address}
      - user: by the way, who pays for return postage?
        bot: faq
        says: What address should the courier come to?
        slots: {address: ""}
      - {user: "12 Birch Lane, Exampleton", slots: {address: "12 Birch Lane, Exampleton"}}
      - {user: the day after tomorrow, says: Shall I go ahead, slots: {date: 2027-03-12}}
      - {user: "yes, but make it 3", says: Shall I go ahead, slots: {quantity: 3}}
      - {user: yes, calls: return_item, outcome: answered, says: RT1001}

  - name: another task in the middle of one
    turns:
      - {user: I need to change my delivery address, id: change_address}
      - {user: "wait, where is order FL31007?", calls: track_order, says: [out for delivery, order number]}
      - {user: FL20481, id: change_address, says: new address}
      - {user: never mind, outcome: answered, says: Nothing was changed}

  - name: nothing is cancelled unasked
    turns:
      - {user: "please don't cancel my order", not_says: order number}
      - {user: "I can't cancel my order", bot: faq}

  - name: the backend is down, then back
    turns:
      - {user: cancel order FL20481, says: "Shall I cancel order FL20481?"}
      - {user: yes, actions: {cancel_order: failed}, calls: cancel_order, says: didn't go through}
      - {user: try again, actions: {cancel_order: {refund: $49}}, calls: cancel_order, says: $49}

  - name: the backend rejects an order number
    actions:
      cancel_order:
        reject: {slot: order, message: I can't find that order.}
    turns:
      - {user: please cancel FL99999}
      - {user: "yes, cancel it", calls: cancel_order, says: can't find, slots: {order: ""}}
