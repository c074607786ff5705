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

  - name: a flow, with a correction that changes the price
    actions:
      book_fitter.quote: {in_area: true, fee: 0}
      book_fitter.free:
        visits:
          - {id: 1, start: 2027-03-11T09:00, electrician: Sam}
          - {id: 2, start: 2027-03-12T14:00, electrician: Kim}
      book_fitter.booking: {reference: EL1001}
    turns:
      - user: book an electrician for order FL20482
        calls: [book_fitter.quote, book_fitter.free]
        says: [is free, 2. Friday 12 March 2027 14:00]
      - user: sorry, it's FL20481
        actions: {book_fitter.quote: {in_area: true, fee: 35.00}}
        calls: book_fitter.quote
        says: costs $35.00
      - {user: yes please, calls: book_fitter.free}
      - {user: Friday afternoon, says: Shall I book}
      - {user: yes, calls: book_fitter.booking, says: [Kim, EL1001]}

  - name: a flow that goes on to another task
    turns:
      - {user: book an electrician for order FL99999, actions: {book_fitter.quote: 404}, calls: book_fitter.quote}
      - {user: FL20480, actions: {book_fitter.quote: {in_area: false}}, calls: book_fitter.quote, says: don't cover}
      - {user: ok, id: call_back, says: Which number}
