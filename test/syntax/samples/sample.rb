# Orders.
module Shop
  LIMIT = 10

  class Order < Base
    attr_reader :id, :total

    def initialize(id)
      local = "order #{id + 1} of 'many'"
    end

    def save!; end
    def saved?; end
    def name=(name); end
    def [](index); end
    alias store! save!
    alias_method :keep, :save!

    def self.find(id)
      <<~SQL
        select #{id}
      SQL
    end
  end
end

class Shop::Invoice; end
def größe; end
