<author lang="en"><documents>
<document><![CDATA[craic the morning at zig new :(]]></document>
<document><![CDATA[poutine #beta good again old at :)]]></document>
<document><![CDATA[at morning home the 🌵 servo so @demo]]></document>
<document><![CDATA[again the home rain really a zag craic morning so :)]]></document>
<document><![CDATA[toque rain my morning #beta at night today &amp;]]></document>
<document><![CDATA[friend a good toque #beta so rain :(]]></document>
<document><![CDATA[morning #beta friend again poutine at night rain @demo]]></document>
<document><![CDATA[a train toque really 🌵 really a https://example.org/p]]></document>
<document><![CDATA[train again so morning hurling again 🎈 night rain https://example.org/p]]></document>
<document><![CDATA[work at my my today #beta a servo night night @demo]]></document>
</documents></author>
